"""A file in a machine's memory."""

import io


class StoredFile(io.BytesIO):
    """All that have the file open share its bytes, and each has a position of its own."""

    def __init__(self, data: bytes = b"") -> None:
        super().__init__(data)
        self._user: object = None
        self._positions: dict[object, int] = {}

    def turn_to(self, user: object) -> None:
        if user is not self._user:
            self._positions[self._user] = self.tell()
            self._user = user
            self.seek(self._positions.pop(user, 0))

    def append(self, data: bytes | bytearray, user: object = None) -> None:
        self.turn_to(user)
        self.seek(0, io.SEEK_END)
        self.write(data)
