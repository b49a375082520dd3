<!DOCTYPE struts PUBLIC "-//Apache Software Foundation//DTD Struts Configuration 6.0//EN"
    "https://struts.apache.org/dtds/struts-6.0.dtd">
<struts>
  <package name="shop" namespace="/" extends="struts-default">
    <action name="products" class="shop.ProductsAction">
      <result type="freemarker">/WEB-INF/products.ftl</result>
    </action>
  </package>
</struts>
