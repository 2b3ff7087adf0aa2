from datetime import date
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel, Field, HttpUrl, ValidationError, field_validator


class Line(BaseModel):
    code: str = Field(pattern=r"^[A-Z]{2}-\d+$")
    count: int = Field(gt=0)
    price: Decimal


class Order(BaseModel):
    number: int
    day: date
    state: Literal["open", "sent"] = "open"
    shop: HttpUrl
    lines: list[Line]

    @field_validator("lines")
    @classmethod
    def not_empty(cls, lines):
        if not lines:
            raise ValueError("an order needs a line")
        return lines


order = Order.model_validate_json(
    '{"number": 9007199254740993, "day": "2025-03-01", "shop": "https://bücher.example",'
    ' "lines": [{"code": "AB-1", "count": "2", "price": "9.90"}]}'
)
print(order.model_dump_json())
print(Order.model_json_schema()["required"])
for lines in [], [{"code": "ab", "count": 0, "price": "x"}]:
    try:
        Order(number=1, day="2025-02-30", shop="https://a.example", lines=lines)
    except ValidationError as error:
        for problem in error.errors():
            print(problem["loc"], problem["msg"])
