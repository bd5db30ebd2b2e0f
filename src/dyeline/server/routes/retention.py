"""Legal holds and retention rules."""

from fastapi import APIRouter

router = APIRouter(prefix="/api/v1/privacy", tags=["privacy"])
