"""Kills real nights and fills their disks, then holds what is left to an undisturbed night."""
