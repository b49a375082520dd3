<faces-config xmlns="http://xmlns.jcp.org/xml/ns/javaee" version="2.2">
  <lifecycle>
    <phase-listener>shop.LoginListener</phase-listener>
  </lifecycle>
</faces-config>
