spring:
  datasource:
    url: jdbc:h2:mem:shop
  jpa:
    open-in-view: false
    hibernate:
      ddl-auto: create
