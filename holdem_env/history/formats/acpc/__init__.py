"""The notation of the Annual Computer Poker Competition (ACPC), which its logs and its protocol share."""
