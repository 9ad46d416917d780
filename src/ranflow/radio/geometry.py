"""Angles between antennas and points."""

import numpy as np

from ranflow.arrays import Floats

EARTH_RADIUS_M = 6_371_000.0


def bearing_deg(east_m: Floats, north_m: Floats) -> Floats:
    """Of an offset, from 0 up to 360."""
    return np.degrees(np.arctan2(east_m, north_m)) % 360


def wrapped_deg(angle_deg: Floats) -> Floats:
    """The same direction, from -180 up to 180."""
    return (angle_deg + 180) % 360 - 180


def depression_deg(distance_m: Floats, drop_m: Floats) -> Floats:
    """How far below the horizon an antenna sees a point that is `drop_m` lower."""
    return np.degrees(np.arctan2(drop_m, distance_m))


def ground_distance_m(
    longitude: Floats, latitude: Floats, other_longitude: Floats, other_latitude: Floats
) -> Floats:
    """Along a great circle."""
    east, north = np.radians([other_longitude - longitude, other_latitude - latitude])
    across = np.cos(np.radians(latitude)) * np.cos(np.radians(other_latitude))
    haversine = np.sin(north / 2) ** 2 + across * np.sin(east / 2) ** 2
    return 2 * EARTH_RADIUS_M * np.arcsin(np.sqrt(haversine.clip(0, 1)))
