"""The step loop, and the contracts of the worlds and minds that it drives.

A run is a deterministic function of its config, its seed and its recorded replies. So worlds and
minds use no clock, no global random numbers, no UUID and no set order. Worlds are synchronous and
never call a model; minds never touch a world.
"""
