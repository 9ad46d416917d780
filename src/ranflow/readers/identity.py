"""Recognises one cell across files, by its id in any usual form or by its name."""

import pandas as pd

# A country and network code may lead, as in 460-00-124672-1.
_SITE_AND_CELL = r"^(?:\d{3}[-_:]\d{2,3}[-_:])?(\d{1,7})[-_:](\d{1,3})$"


def id_keys(ids: pd.Series) -> pd.Series:
    """Equal for two spellings of one id: `124672-1` is the ECI 124672 × 256 + 1."""
    packed = ids.where(ids.str.match(_SITE_AND_CELL))
    site, local = (
        packed.str.replace(_SITE_AND_CELL, part, regex=True).astype("Int64")
        for part in (r"\1", r"\2")
    )
    return (site * 256 + local).where(local.fillna(256) < 256).astype("str").fillna(ids.str.lower())


def matches(theirs: pd.DataFrame, ours: pd.DataFrame) -> pd.Series:
    """Our `cell` for each of theirs that we have. Both have `cell` and `cell_name`.

    Names go first: a vendor's local cell id is not always the id that the cell broadcasts.
    """
    if theirs.empty or ours.empty:
        return pd.Series(index=pd.Index([], dtype="str", name="cell"), dtype="str")
    theirs, ours = (
        frame.drop_duplicates("cell").set_index("cell", drop=False) for frame in (theirs, ours)
    )
    by_name = _paired(*(one["cell_name"].fillna(one["cell"]).str.lower() for one in (theirs, ours)))
    if len(by_name) == len(theirs):
        return by_name
    named = by_name[theirs["cell_name"].reindex(by_name.index).notna()]
    by_id = _paired(id_keys(theirs["cell"].drop(by_name.index)), id_keys(ours["cell"].drop(named)))
    return pd.concat([by_name, by_id])


def unified(rows: pd.DataFrame) -> pd.Series:
    """Each row's `cell` as the first row for that cell spells it."""
    cells = rows[["cell", "cell_name"]].drop_duplicates()
    nameless = cells["cell"] == cells["cell_name"]
    with_id = cells[~nameless].dropna().drop_duplicates("cell_name", keep=False)
    ids = cells["cell_name"].map(with_id.set_index("cell_name")["cell"]).astype("str")
    keys = id_keys(ids.where(nameless).fillna(cells["cell"]))
    first = cells["cell"].groupby(keys).transform("first")
    renamed = dict(
        zip(cells["cell"][first != cells["cell"]], first[first != cells["cell"]], strict=True)
    )
    return rows["cell"].map(renamed).astype("str").fillna(rows["cell"]) if renamed else rows["cell"]


def _paired(theirs: pd.Series, ours: pd.Series) -> pd.Series:
    """A key that several of our cells share names none of them."""
    ours = ours.drop_duplicates(keep=False)
    return theirs.map(pd.Series(ours.index, ours.array)).astype("str").dropna()
