"""What RDF/XML needs of a real XML parser."""

from html import escape
from typing import IO

import polars as pl
from lxml import etree

from linkavenger.namespaces import RDF


def plain_xml(data: IO[bytes]) -> bytes:
    """The document in UTF-8 with its entities expanded. Oxigraph alone would accept a cut one."""
    root = etree.parse(data, etree.XMLParser(remove_comments=True, remove_pis=True)).getroot()
    return etree.tostring(root, encoding="utf-8")


def with_canonical_markup(frame: pl.DataFrame) -> pl.DataFrame:
    """XML literals less the unused namespaces that Oxigraph declares in them, which would count as words."""
    marked = frame.with_row_index().filter(datatype=RDF + "XMLLiteral")
    return frame.with_columns(
        frame["object"].clone().scatter(marked["index"], list(map(_canonical, marked["object"])))
    )


def _canonical(markup: str) -> str:
    try:
        root = etree.fromstring(f"<root>{markup}</root>")
    except etree.XMLSyntaxError:
        return markup  # an ill-typed literal keeps its form
    parts = (
        etree.tostring(child, method="c14n", exclusive=True).decode() + escape(child.tail or "", quote=False)
        for child in root
    )
    return escape(root.text or "", quote=False) + "".join(parts)
