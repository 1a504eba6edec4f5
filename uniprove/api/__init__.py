"""One module for each command: its task, and the function that `uniprove` exports."""
