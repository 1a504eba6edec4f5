"""Running tasks: in this process, in workers or on a cluster, behind a cache."""
