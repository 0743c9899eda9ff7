"""The public functions: they join the other packages and decide where work runs."""
