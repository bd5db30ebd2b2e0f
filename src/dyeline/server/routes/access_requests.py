"""Access requests and emergency access."""

from fastapi import APIRouter

router = APIRouter(tags=["access requests"])
