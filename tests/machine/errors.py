class MachineError(Exception):
    """The code cannot be built or run, or touches memory that is not its own."""


class OutOfFuelError(MachineError):
    """The kernel ran for longer than it was allowed to."""
