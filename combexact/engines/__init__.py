"""Ways to count the law, and the one place that picks among them."""
