"""AuthZEN."""

from fastapi import APIRouter

router = APIRouter(tags=["decisions"])
