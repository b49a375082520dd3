spring:
  datasource.url: jdbc:h2:mem:shop
  liquibase.analytics-enabled: false
  mail.host: localhost
  security.oauth2.resourceserver.jwt.jwk-set-uri: http://localhost/keys
management.endpoints.web.exposure.include: "*"
