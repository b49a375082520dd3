spring:
  application:
    name: shop
shop:
  featured: blue teapot
