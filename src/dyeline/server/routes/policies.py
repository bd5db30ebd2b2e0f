"""Policies, their versions, and what they come to."""

from fastapi import APIRouter

router = APIRouter(tags=["policies"])
