"""NVPTX's `.sync` operations, as the PTX manual defines them."""

_ALIGNED_BARRIERS = ("barrier0", "barrier.cta.sync.aligned.all")


def synchronises(name):
    """`name` follows `llvm.nvvm.`, here and below."""
    return name.startswith(("shfl.sync.", "vote.", "bar.warp.sync")) or is_block_barrier(name)


def is_block_barrier(name):
    return name in _ALIGNED_BARRIERS


def member_mask(name, operands):
    return 2**32 - 1 if is_block_barrier(name) else operands[0]


def apply(name, operands):
    """The result of each lane, from the operands of each lane that has met the others."""
    match name.split("."):
        case ["shfl", "sync", mode, _]:
            return {lane: _shuffle(mode, lane, operands) for lane in operands}
        case ["vote", mode, "sync"]:
            return dict.fromkeys(operands, _vote(mode, {lane: own[1] for lane, own in operands.items()}))
    return dict.fromkeys(operands)


def _shuffle(mode, lane, operands):
    _, value, b, c = operands[lane]
    if b is None or c is None:
        return None
    b, clamp, segment = b & 31, c & 31, c >> 8 & 31
    first = lane & segment
    limit = first | clamp & ~segment
    source = {"up": lane - b, "down": lane + b, "bfly": lane ^ b, "idx": first | b & ~segment}[mode]
    if source < limit if mode == "up" else source > limit:
        return value
    return operands[source][1] if source in operands else None


def _vote(mode, votes):
    if None in votes.values():
        return None
    if mode == "ballot":
        return sum(vote << lane for lane, vote in votes.items())
    cast = set(votes.values())
    return int({"all": 0 not in cast, "any": 1 in cast, "uni": len(cast) == 1}[mode])
