"""What `mars`, `cart` and `mart` share."""
