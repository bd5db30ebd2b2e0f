"""What Trino asks for to enforce policy."""

from fastapi import APIRouter

router = APIRouter(tags=["enforcement"])
