shop:
  offer: teapot
