<web-fragment version="3.0">
  <name>a</name>
  <ordering><before><others/></before><after><name>b</name></after></ordering>
  <servlet><servlet-name>s</servlet-name><jsp-file>/a.jsp</jsp-file></servlet>
</web-fragment>
