"""The standard column and output keys, and the roles a column can have."""

from enum import StrEnum

ID = "id"
QUERY = "query"
RETRIEVED_CONTEXT = "retrieved_context"
RESPONSE = "response"
EXPECTED_RESPONSE = "expected_response"
ACCEPTED_RESPONSES = "accepted_responses"
REFERENCE_CONTEXT = "reference_context"
THINKING = "thinking"
HUMAN_LABEL = "human_label"
FROM_THE_ROW = (QUERY, EXPECTED_RESPONSE, ACCEPTED_RESPONSES, REFERENCE_CONTEXT)


class Role(StrEnum):
    ID = "id"
    INPUT = "input"
    REFERENCE = "reference"
    OUTPUT = "output"
    METADATA = "metadata"
