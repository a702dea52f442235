"""Parquet files, with the index that pandas may have stored as their first columns."""

import io

import pandas as pd

from hdexplore import limits
from hdexplore.data.reading.source import decoding


def read_parquet(content: bytes, name: str) -> pd.DataFrame:
    """The table, once its metadata show that it is within the limits."""
    import pyarrow.parquet

    with decoding(name, "Parquet file"):
        file = pyarrow.parquet.ParquetFile(io.BytesIO(content))
        about = file.metadata
        limits.check_shape(about.num_rows, about.num_columns)
        size = sum(about.row_group(k).total_byte_size for k in range(about.num_row_groups))
        limits.EXPANDED_BYTES.check(size, f"Once expanded, {name}")
        table = file.read()
        table.validate(full=True)
        frame: pd.DataFrame = table.to_pandas()
    if isinstance(frame.index, pd.RangeIndex) and frame.index.name is None:
        return frame
    labels = [label or "" for label in frame.index.names]
    index = pd.DataFrame({k: frame.index.get_level_values(k) for k in range(len(labels))})
    index = index.set_axis(labels, axis=1)
    return pd.concat([index, frame.reset_index(drop=True)], axis=1)
