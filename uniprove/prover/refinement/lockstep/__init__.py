"""Refinement of any size and trip count, where both sides have the same loops and the same effects.

Without its back edges a function is one path for each lane, on which each loop makes one arbitrary trip. Seen
from after a loop, that trip is the lane's last. `guards` says which lanes run each block of that path, and
`trace` what the source does there. `walk` goes through the target, and holds each of its effects against the
source's next: by form where it can (`likeness`), and else by the solver (`lemmas`).
"""
