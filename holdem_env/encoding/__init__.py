"""What a seat sees and may do: views, action spaces and observation encodings."""

from holdem_env.encoding.actions import DEFAULT_BET_SIZES, Actions
from holdem_env.encoding.encoders import Encoder, get_encoder
from holdem_env.encoding.views import Views

__all__ = ["DEFAULT_BET_SIZES", "Actions", "Encoder", "Views", "get_encoder"]
