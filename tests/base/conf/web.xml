<web-app version="4.0"/>
