"""Files that lie among data but are none."""

from pathlib import PurePath


def is_litter(path: PurePath) -> bool:
    """What editors and operating systems leave behind, and users' notes."""
    hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)
    return hidden or path.suffix == ".md" or path.name.lower() in {"thumbs.db", "desktop.ini"}
