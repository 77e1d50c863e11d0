class Channel:
    _reader: int
    _writer: int
    _log: int
    _heard: bytes
    _deadline: float
    def ask(self, data: bytes, seconds: float, longest: int | None = None) -> bytes: ...
    @property
    def is_silent(self) -> bool: ...
