package shop;

import org.apache.ibatis.annotations.Mapper;
import org.apache.ibatis.annotations.Select;

@Mapper
public interface StockMapper {
    @Select("select 1")
    int count();
}
