"""Who is in the class, and the secrets that let them in. It is one small file, written at every change."""

import hashlib
import re
import secrets
import unicodedata
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, Field, PrivateAttr, ValidationError

from evolarium.errors import InputError
from evolarium.storage.files import write_text
from evolarium.storage.reading import read_text
from evolarium.viewer.http.guards import is_same

CODE_LENGTH = 6
CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
"""None can be mistaken for another from the back of the room."""
MAX_NICKNAME_LENGTH = 24
_JOINER = "\u200d"
_BLANKS = re.compile("[\u115f\u1160\u2800\u3164\uffa0\U0001d159]")
"""Unicode has these down as letters or symbols, but they draw nothing."""
_UNSEEN = re.compile("[\u034f\u17b4\u17b5\u180b-\u180f\u200d\ufe00-\ufe0f\U000e0100-\U000e01ef]")
"""These only shape their neighbours, if anything."""


def new_token() -> str:
    return secrets.token_urlsafe(24)


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def checked_nickname(given: str) -> str:
    """One line that can be seen, and that cannot turn the text round it backwards."""
    visible = (
        c for c in given if c.isspace() or c == _JOINER or unicodedata.category(c) not in ("Cc", "Cf", "Cs")
    )
    nickname = " ".join(unicodedata.normalize("NFC", _BLANKS.sub(" ", "".join(visible))).split())
    has_ink = any(unicodedata.category(c)[0] in "LNPS" for c in nickname)
    if not has_ink or len(nickname) > MAX_NICKNAME_LENGTH:
        raise InputError(f"A nickname needs from 1 to {MAX_NICKNAME_LENGTH} characters.")
    return nickname


def _as_seen(nickname: str) -> list[str]:
    return _UNSEEN.sub("", unicodedata.normalize("NFKC", nickname)).casefold().split()


class Pupil(BaseModel):
    number: int
    """Names their folder, and is never given out again."""
    nickname: str
    token_hash: str


class Roster(BaseModel):
    format: Literal["evolarium-classroom"] = "evolarium-classroom"
    version: Literal[1] = 1
    identity: str = Field(default_factory=lambda: secrets.token_hex(4))
    """Tells this class's cookies from another's. It is no secret."""
    code: str = Field(
        default_factory=lambda: "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH))
    )
    teacher_token: str = Field(default_factory=new_token, min_length=16)
    is_open: bool = True
    """Whether newcomers may join."""
    is_held: bool = False
    """Whether the teacher has paused everyone."""
    joined: int = 0
    pupils: tuple[Pupil, ...] = ()
    _file: Path = PrivateAttr()

    @classmethod
    def kept_in(cls, file: Path) -> Self:
        try:
            roster = cls.model_validate_json(read_text(file)) if file.exists() else cls()
        except ValidationError:
            raise InputError(
                f"{file} is damaged, or was written by a newer Evolarium. Restore it, or use another --out."
            ) from None
        roster._file = file
        roster.save()
        return roster

    def save(self) -> None:
        write_text(self._file, self.model_dump_json(indent=1) + "\n")
        self._file.chmod(0o600)

    def holder_of(self, token: str) -> Pupil | None:
        hashed = _hashed(token)
        return next((pupil for pupil in self.pupils if is_same(hashed, pupil.token_hash)), None)

    def is_code(self, typed: str) -> bool:
        return is_same("".join(typed.split()).replace("-", "").upper(), self.code)

    def called(self, typed: str) -> Pupil | None:
        wanted = _as_seen(checked_nickname(typed))
        return next((pupil for pupil in self.pupils if _as_seen(pupil.nickname) == wanted), None)

    def add(self, typed: str, places: int) -> tuple[Pupil, str]:
        """A new pupil, and their token, which is not kept."""
        nickname = checked_nickname(typed)
        if not self.is_open:
            raise InputError("Sorry, this class is not taking anyone new just now. Please ask your teacher.")
        if len(self.pupils) >= places:
            raise InputError("Sorry, this class is full. Please ask your teacher, or share with a neighbour.")
        if self.called(nickname):
            raise InputError(f"Someone here is already called {nickname}. Please choose another nickname.")
        token, before = new_token(), self.pupils
        self.joined += 1
        pupil = Pupil(number=self.joined, nickname=nickname, token_hash=_hashed(token))
        self.pupils = (*before, pupil)
        try:
            self.save()
        except BaseException:
            self.pupils = before
            raise
        return pupil, token

    def hand_back(self, number: int) -> str:
        """A new token for a pupil's place, which shuts the old one out."""
        if (pupil := next((one for one in self.pupils if one.number == number), None)) is None:
            raise InputError("That pupil is no longer in the class.")
        token, before = new_token(), pupil.token_hash
        pupil.token_hash = _hashed(token)
        try:
            self.save()
        except BaseException:
            pupil.token_hash = before
            raise
        return token

    def remove(self, number: int) -> None:
        self.pupils = tuple(pupil for pupil in self.pupils if pupil.number != number)
        self.save()
