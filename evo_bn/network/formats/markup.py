"""What the XML formats share."""

from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from evo_bn.errors import InputError

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
# XML cannot hold control characters, and its readers trim and join spaces.
_VISIBLE = r"[^\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]"
TEXT = rf"{_VISIBLE}++(?: {_VISIBLE}++)*+"


def parse(text: str, root_tag: str) -> Element:
    """The document's root, with all tags in lower case."""
    try:
        root = fromstring(text.lstrip())
    except DefusedXmlException:
        raise InputError("The XML declares entities, which a network file has no use for.") from None
    except ParseError as error:
        raise InputError(f"The XML is malformed: {error}.") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    if root.tag != root_tag.lower():
        raise InputError(f"The XML starts with <{root.tag}>, not <{root_tag}>.")
    return root


def texts(element: Element, tag: str) -> list[str]:
    return [(child.text or "").strip() for child in element.findall(tag)]
