"""How a route reads a form, and reaches the class."""

from collections.abc import Callable
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from starlette.requests import Request

from evolarium.classroom.classroom import Classroom
from evolarium.viewer.http.requests import ask_room, body_of
from evolarium.viewer.protocol.messages import not_valid

Form = TypeVar("Form", bound=BaseModel)
Result = TypeVar("Result")
_MAX_FORM_BYTES = 2**20


class MeasureForm(BaseModel):
    measure: str


async def read_form(request: Request, form: type[Form]) -> Form:
    try:
        return form.model_validate_json(await body_of(request).read_whole("A form", _MAX_FORM_BYTES))
    except ValidationError as error:
        raise not_valid("form", error) from None


def classroom_of(request: Request) -> Classroom:
    classroom: Classroom = request.app.state.classroom
    return classroom


async def ask_class(request: Request, question: Callable[[Classroom], Result]) -> Result:
    """On the scheduler's thread, between two ticks."""
    return await ask_room(request, lambda _: question(classroom_of(request)))
