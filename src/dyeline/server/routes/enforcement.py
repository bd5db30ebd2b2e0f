"""Grants in warehouses."""

from fastapi import APIRouter

router = APIRouter(tags=["enforcement"])
