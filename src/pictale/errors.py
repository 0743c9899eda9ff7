"""The errors that pictale raises on purpose. Each message is written for the user."""


class PictaleError(Exception):
    """Anything that pictale can explain."""


class InputError(PictaleError):
    """A wrong call, or an input that stops the whole job."""


class ModelUnavailableError(InputError):
    """A pretrained model cannot be downloaded, or is not whole."""

    def __init__(self, message: str, model: str) -> None:
        super().__init__(message, model)
        self.model = model

    def __str__(self) -> str:
        return str(self.args[0])


class RecordingError(PictaleError):
    """One recording cannot be used. The others go on."""


def first_line(error: Exception) -> str:
    """What a library's error says, without the pages of advice that may follow."""
    return str(error).strip().partition("\n")[0].rstrip(".:")
