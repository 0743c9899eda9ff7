"""The public functions: one short function a command, which joins the other packages."""
