<web-app xmlns="http://xmlns.jcp.org/xml/ns/javaee" version="4.0">
  <context-param>
    <param-name>contextConfigLocation</param-name>
    <param-value>classpath:spring/shop-*.xml classpath*:site/shop-*.xml</param-value>
  </context-param>
  <listener>
    <listener-class>org.springframework.web.context.ContextLoaderListener</listener-class>
  </listener>
  <servlet>
    <servlet-name>shop</servlet-name>
    <servlet-class>org.springframework.web.servlet.DispatcherServlet</servlet-class>
    <load-on-startup>1</load-on-startup>
  </servlet>
  <servlet-mapping>
    <servlet-name>shop</servlet-name>
    <url-pattern>/</url-pattern>
  </servlet-mapping>
</web-app>
