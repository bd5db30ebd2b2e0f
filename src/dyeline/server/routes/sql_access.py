"""Rewriting queries, and reversing tokens."""

from fastapi import APIRouter

router = APIRouter(tags=["decisions"])
