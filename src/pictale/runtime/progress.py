"""The one way in which the library speaks while it works."""


class Progress:
    """Hears how a job is going. This one keeps silent: subclass it to show something."""

    def update(self, task: str, done: int, total: int) -> None:
        """`done` of the `total` steps of `task` are finished."""

    def note(self, message: str) -> None:
        """Something that the user should know before the job ends."""
