"""What tells a run from every other, whatever its folder is called. Its files are marked with it."""

import uuid
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from evolarium.limits import MAX_TICK

_Tick = Annotated[int, Field(ge=0, le=MAX_TICK)]


class Parent(BaseModel):
    """The run that another was branched from, as it was then."""

    model_config = ConfigDict(frozen=True, strict=True)
    run: str
    """The name of its folder."""
    tick: _Tick
    run_id: str | None = None
    """Empty if it had no id. None in branches from before runs were linked by id."""
    name: str | None = None


class Identity(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True)
    id: str = ""
    name: str | None = None
    forked_from: Parent | None = None
    copy_of: dict[str, _Tick] = {}
    """The ids of the runs that it was copied from, each with the tick up to which the two are the same."""
    unmarked_until: _Tick | None = None
    """The tick up to which its files are from before files were marked."""

    @classmethod
    def read(cls, plain: object) -> Self | None:
        try:
            return cls.model_validate(plain)
        except ValidationError:
            return None

    def owns(self, mark: str | None, tick: int) -> bool:
        """Whether a record that is marked with this id, or with none, and ends at this tick, is its own."""
        if mark is None:
            last = self.unmarked_until
        else:
            last = MAX_TICK if mark == self.id else self.copy_of.get(mark)
        return last is not None and tick <= last

    def as_of(self, tick: int) -> Self:
        """For what leaves the run at this tick, and may go another way from there."""
        same_until = ({self.id: tick} if self.id else {}) | self.copy_of
        return self.model_copy(
            update={
                "copy_of": {run_id: min(last, tick) for run_id, last in same_until.items()},
                "unmarked_until": None if self.unmarked_until is None else min(self.unmarked_until, tick),
            }
        )

    def with_new_id(self) -> Self:
        return self.model_copy(update={"id": uuid.uuid4().hex})
