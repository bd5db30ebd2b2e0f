"""Policies in other systems' formats."""

from fastapi import APIRouter

router = APIRouter(tags=["enforcement"])
