class PipelineError(RuntimeError):
    """A pipeline could not be made, or has posted an error. The text has the bus's message."""

    __module__ = "cudavision"

    def __init__(self, message: str, source: int = 0, debug: str | None = None) -> None:
        super().__init__(message)
        self.source = source
        """The index of the description."""
        self.debug = debug
        """The element's details for developers."""
