"""That one lane's atomic, made for the whole wave, refines an atomic of each lane.

`region` finds the code around the atomic, and contracts it. `lemma` shows that the code does what the lanes
would in some order, for every active set. It runs in a `wave` whose sums over lanes `folds` can recognise.
"""
