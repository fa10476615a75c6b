"""Who buys."""

from typing import Literal

from pydantic import BaseModel, Field


class Customer(BaseModel):
    name: str = Field(min_length=1)
    age: int = Field(ge=18)
    plan: Literal["free", "plus"] = "free"
