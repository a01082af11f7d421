"""What the scenarios share: people, places, conversations, acting, staging and scripted words."""
