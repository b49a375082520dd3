<!DOCTYPE mapper PUBLIC "-//mybatis.org//DTD Mapper 3.0//EN" "https://mybatis.org/dtd/mybatis-3-mapper.dtd">
<mapper namespace="shop.data.ProductMapper">
  <select id="all" resultType="shop.Product">select name from product order by name</select>
</mapper>
