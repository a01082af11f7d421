licence: MIT
