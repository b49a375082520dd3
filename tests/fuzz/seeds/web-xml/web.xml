<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE web-app [<!ENTITY name "a.Listener">]>
<web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" xsi:schemaLocation="a b" version="6.0" metadata-complete="false">
  <absolute-ordering><name>a</name><others/></absolute-ordering>
  <context-param><param-name>contextConfigLocation</param-name><param-value>${a:-b}</param-value></context-param>
  <listener><listener-class>&name;</listener-class></listener>
  <listener><listener-class>org.springframework.web.context.ContextLoaderListener</listener-class></listener>
  <filter><filter-name>f</filter-name><filter-class><![CDATA[a.Filter]]></filter-class></filter>
  <filter-mapping><filter-name>f</filter-name><url-pattern>/*</url-pattern></filter-mapping>
  <servlet><servlet-name>s</servlet-name><servlet-class>a.Servlet</servlet-class><load-on-startup>1</load-on-startup></servlet>
  <servlet-mapping><servlet-name>s</servlet-name><url-pattern>*.do</url-pattern></servlet-mapping>
  <error-page><exception-type>a.Error</exception-type><location>/e.jsp</location></error-page>
  <jsp-config><taglib><taglib-uri>t</taglib-uri><taglib-location>/WEB-INF/all.tld</taglib-location></taglib></jsp-config>
</web-app>
