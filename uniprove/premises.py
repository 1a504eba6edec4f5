"""What proofs take for granted, in the words that reports and certificates use."""

LANES_REJOIN = "lanes rejoin after a branch and at a loop's exit"
FLOATS_REPEAT = "a float operation gives equal bits for equal operands"
NO_RACES = "there are no data races"
GENERAL = (LANES_REJOIN, FLOATS_REPEAT, NO_RACES)

DENSE_EDGES = "an edge block is packed densely, by its real size"
EITHER_EDGES = "an edge block is packed either densely or with holes"
LINEAR_PACKING = "threads fill lanes in linear order"

NO_UNDEF_INPUTS = "arguments and memory hold no undef from outside"
NO_POISON_INPUTS = "a kernel's arguments and shared memory hold no poison"

FINITE_TRIPS = "no loop makes 2^64 trips"
LANES_RETURN = "code that is not understood keeps its lanes active, or ends the whole wave"
USUAL_LIBRARY = "a declared function such as get_local_id is the usual one"
PLAIN_DESCRIPTORS = "a buffer's descriptor does not add the lane to its address"
BOUNDS_BY_DWORD = "a buffer's bounds are checked for each dword apart"
MEET_BEFORE_JOINS = "a .sync operation on a branch meets its members before they rejoin"
STEADY_UNDEFINED = "an undefined register holds the same bits each time that a lane reads it"
GLOBAL_ARGUMENTS = "a kernel's generic pointers do not point to local memory"

LOOPS_END = "loops end, and no assertion fails"
SAME_BARRIERS = "threads that run a load together have passed the same barriers"

INACTIVE_LANE_RULE = (
    "reading an inactive lane gives poison, as does a divergent operand that must be uniform, "
    "and a member of a mask that never entered has exited"
)
