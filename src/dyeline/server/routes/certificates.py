"""Certificates of erasure."""

from fastapi import APIRouter

router = APIRouter(prefix="/api/v1/privacy", tags=["privacy"])
