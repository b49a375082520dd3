<faces-config xmlns="http://xmlns.jcp.org/xml/ns/javaee" version="2.2">
  <render-kit>
    <renderer>
      <component-family>shop</component-family>
      <renderer-type>price</renderer-type>
      <renderer-class>shop.PriceRenderer</renderer-class>
    </renderer>
  </render-kit>
</faces-config>
