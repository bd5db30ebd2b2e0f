"""Running erasures: hand-offs, backups and replay."""

from fastapi import APIRouter

router = APIRouter(prefix="/api/v1/privacy", tags=["privacy"])
