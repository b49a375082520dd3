<faces-config xmlns="https://jakarta.ee/xml/ns/jakartaee" version="4.0">
  <render-kit>
    <renderer>
      <component-family>shop</component-family>
      <renderer-type>price</renderer-type>
      <renderer-class>shop.PriceRenderer</renderer-class>
    </renderer>
  </render-kit>
</faces-config>
